def formats(work):
    pass
