"""The kinds of static file that the pages are made of."""

# Not `mimetypes`: on Windows it asks the registry, which may call a script plain text.
MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
