"""Word processors' files, slides and spreadsheets.

anydoc parses them all, with their numbering, fields and number formats. But it reads 10⁶ as 106,
shows hidden text, and does not say which slide it is on. So each format's module first writes
such things into the text as marks, and `render` turns the marks back into structure.
"""
