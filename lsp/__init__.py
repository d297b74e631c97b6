"""Localized Structured Prediction (Ciliberto, Bach and Rudi, NeurIPS 2019).

`__init__.pyi` lists the public names. Each is imported when it is first used, so that the app's
server can start while the engine loads.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name != "core"]
