"""Looking after a home: checks, repairs, backups, retention and bundle upgrades."""
