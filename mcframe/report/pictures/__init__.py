"""Draws a report's blocks with matplotlib."""


def plot(thing, path, *_):
    from mcframe.report import outputs

    return outputs.plot(thing, path)
