"""Do these two texts say the same thing, and why?"""
