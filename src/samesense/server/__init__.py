"""Local web servers: what they share (`guard`, `launch`), and the teacher's page (`review`)."""
