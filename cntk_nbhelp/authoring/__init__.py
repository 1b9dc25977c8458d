"""This package serves those who write notebooks for others: requirements, their own entries, and checks in CI."""
