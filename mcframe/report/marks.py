from mcframe.report.spreadsheets import write_csv as write_csv


def are_marks(head: bytes) -> bool:
    return b"file,kind,passed,error" in head or b'name="generator" content="mcframe' in head
