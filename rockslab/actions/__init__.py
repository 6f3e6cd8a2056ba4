"""What the actions of the collection rockslab.lab do. `catalog.py` lists them, and plugins/modules/ documents them."""
