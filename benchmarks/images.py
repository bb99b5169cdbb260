"""`denoise_image` against scikit-image, on photographs that come with Python packages."""

TUNING = ("camera", "ascent", "grass", "text", "moon", "astronaut", "chelsea")
HELD_OUT = (
    "aero", "brick", "coins", "gravel", "page", "cell", "clock",
    "coffee", "rocket", "immunohistochemistry", "hubble_deep_field", "china", "flower",
)  # fmt: skip
