"""Where the print is in a picture, and how far apart its ridges are.

`finding` is the way in, and names the steps. `levels`, `spectra` and `cues` turn a picture into
what the `classifiers` see. `fitting` makes those from generated `scenes`, which are put together
from a `stock` of `impressions`, `lettering`, `marks` and `surfaces`.
"""
