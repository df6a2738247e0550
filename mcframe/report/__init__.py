"""Shows worlds and results.

`contents` turns each into a report of `blocks`. `terminal`, `pictures` and `web` draw blocks, and
know nothing of results. `outputs` joins the two.
"""
