"""From a learning-management system's download to submissions, and from marks back to its files.

`collect` and `export` are the two steps. Neither guesses whose work, or whose row, something is.

system
    Moodle, Canvas or another LMS. Each has a module in `systems`. Work from none is *plain*.
download
    The zip or folder of a class's work.
sender
    What a file's name says about who handed it in, and when.
attempt
    The files that one student handed in at one time.
stray
    A file in a download that is nobody's work.
marks file
    The system's CSV file of the class, which we fill in. It is read in three layers: a `CsvTable`
    of cells, a `Sheet` with titles, and the system's `Worksheet`.
line
    One student's row in a marks file.
pairing
    Deciding whose work each line gets. Where that isn't certain, the line gets a *doubt*, and is
    left blank.
"""
