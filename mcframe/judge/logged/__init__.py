"""What recorded episodes say about a policy. docs/logs.md describes the methods."""
