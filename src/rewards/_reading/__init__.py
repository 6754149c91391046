"""Read what a policy wrote. Nothing here sees a gold.

    reply      `Reply`, which puts the other modules together
    messages   reads the shapes of completions and prompts that trainers pass
    marks      lists each model's marks for reasoning and for a tool's output
    turn       splits one turn into its reasoning and what follows
    episodes   finds the policy's turns in a string that also holds tools' outputs
    layouts    picks the text that a format reward checks
    answers    finds the final answer
    calls      reads tool calls
    fences     finds programs

`strict_json`, `wrappers` and `marked` read a reply that is data. `literals` reads lists and objects stored as text.
"""
