"""LevelDB's columns. It has no metric of its own."""

from rockslab.metrics import HIT_RATE

COLUMNS = (HIT_RATE,)
