"""Where the print is in a picture, and how far apart its ridges are.

`finding` is the way in, and names the steps. `levels` resizes a picture to each scale that the
`classifiers` look at. They are fitted to generated scenes, by `lsp.fingerprint.synthetic`.
"""
