from mcframe.report.outputs import write_page as write_marks
