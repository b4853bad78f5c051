def formats(work): pass
