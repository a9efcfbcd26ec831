"""The models run on a past crisis, beside what happened."""
