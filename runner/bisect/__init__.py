"""conformance-bisect: finds the commit or release that broke, or fixed, one case."""
