"""Grade boxes and points in an image. It knows nothing of trainers.

shapes     reads boxes, points and their labels from text, as any model writes them
gold       a row's boxes, in the units of the reply; `images` finds the image's size
answer     the shapes that a reply commits to
points     whether one point is inside the gold
boxes      the best one-to-one matching by IoU
"""
