"""Storage from the inventory: what is asked for, and what may be done to which drive. Pure decisions only."""

from rockslab.storage.inventory import offers

__all__ = ["offers"]
