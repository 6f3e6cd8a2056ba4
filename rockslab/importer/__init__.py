"""From pasted commands and their output to a scenario. Nothing of the text is ever run."""
