"""Sizes past which input is refused. docs/files-reference.md states them for users."""

DOCUMENT_CHARACTERS = 5_000_000
RECORD_CHARACTERS = 8 * DOCUMENT_CHARACTERS  # a line or a page, with its escapes or markup
WHOLE_FILE_BYTES = 128 * 2**20  # formats that cannot be streamed
DECOMPRESSED_BYTES = 64 * 2**30
# Text packs about 3 to 1, and heavily repeated text 50 to 1.
COMPRESSION_RATIO = 200
RATIO_APPLIES_FROM_BYTES = 64 * 2**20
EMPTY_LINES = 1_100_000  # a spreadsheet may save a million empty rows
LABELS = 10_000
TEMPLATE_CHARACTERS = 100_000
TEMPLATE_NESTING = 50
TEMPLATE_OPERATIONS = 2_000
TEMPLATE_SLOTS = 256  # features for each (word, label)
TEMPLATE_FLAGS = 100  # features of the whole document
PATTERN_POSITIONS = 500  # characters in a template's own patterns, with repeats written out
LISTED_WORD = 50  # characters
NGRAM_CHARACTERS = 6
MODEL_BYTES = 4 * 2**30  # unpacked
