"""Self-contained HTML pages and their charts: a brief, a comparison, the backtest."""
