"""Grade boxes and points in an image. It knows nothing of trainers.

shapes     reads boxes, points and their labels from text, as any model writes them
gold       a row's boxes, in the units of the reply; `images` finds the image's size
grade      the shapes that a reply commits to, and their score
"""
