"""Grids of simulated runs, and their reports.

`plan` lists the cells, `runner` sends each `batch` of runs to one of the `pools`, and `store` keeps the rows.
`report` and `figures` take their numbers from the store. A run is played through `scenario`, as a single run
is; nothing here touches the engine, the command line or the TUI.
"""
