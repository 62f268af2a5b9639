"""The teacher's page: a session in SQLite, the model's suggestions, and the app over both."""
