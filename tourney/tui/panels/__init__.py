"""The panels of a run. Each draws from a `Frame` and posts what is chosen; none steers a run or opens a screen."""
