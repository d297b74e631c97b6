"""All that is generated: prints with exact labels, and the scenes that the finder learns from.

`synthesis` makes a print: ridges grow along one of the `patterns`, leave an `impression`, and may
suffer `degradations`. The default model learns from a `training_set` of them. `scenes` puts prints
among `clutter`, and `finder_training` fits the finder to those.
"""
