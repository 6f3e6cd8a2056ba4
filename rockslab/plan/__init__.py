"""Pure functions from scenarios, settings and host facts to the exact commands that a host runs."""
