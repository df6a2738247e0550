show_marks = None
