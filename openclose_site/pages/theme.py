"""The UNFOLD setting. It is read with the settings, so it names callbacks rather than imports."""

from django.templatetags.static import static
from django.utils.functional import lazy

static_lazy = lazy(static, str)

UNFOLD = {
    "SITE_TITLE": "Openclose",
    "SITE_HEADER": "Openclose",
    "SITE_URL": None,  # Otherwise the login page has a link that leads back to itself.
    "SITE_SYMBOL": "storefront",
    "SITE_FAVICONS": [
        {"rel": "icon", "type": "image/svg+xml", "href": static_lazy("pages/favicon.svg")}
    ],
    "STYLES": [static_lazy("pages/site.css"), static_lazy("pages/frame.css")],
    "SIDEBAR": {"navigation": "openclose_site.pages.navigation.sidebar"},
    "COLORS": {
        "primary": {
            "50": "oklch(97% .014 260)",
            "100": "oklch(93.5% .03 260)",
            "200": "oklch(88% .056 260)",
            "300": "oklch(81% .095 260)",
            "400": "oklch(75% .125 260)",
            # The theme sets 500 as text on dark pages and 600 under white text.
            "500": "oklch(70% .15 260)",
            "600": "oklch(49% .17 262)",
            "700": "oklch(44% .16 262)",
            "800": "oklch(38% .135 262)",
            "900": "oklch(32% .105 262)",
            "950": "oklch(24% .075 262)",
        },
    },
}
