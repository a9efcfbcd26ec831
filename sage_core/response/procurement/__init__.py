"""Which replacement cargoes to buy, from whom and by which route."""
