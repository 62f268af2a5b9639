"""Web servers: what they share (`guard`, `launch`), the HTTP `api` and the `review` page."""
