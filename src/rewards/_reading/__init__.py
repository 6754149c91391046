"""Read what a policy wrote. Nothing here sees a gold.

    reply      `Reply`, which puts the rest together
    turn       the reasoning and what follows it; `messages` has a completion's shapes, and `marks` the models' tokens
    episodes   the policy's turns in a string that also holds tools' outputs; `layouts` picks the text for a format
    answers    the final answer
    calls      tool calls
    fences     programs

`strict_json`, `wrappers` and `marked` read a reply that is data. `literals` reads lists and objects stored as text.
"""
