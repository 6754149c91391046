"""Ask a model for a yes or a no: whether an answer is the gold, or whether a reply meets a criterion.

grader      the options and methods that both rewards share
prompt      how texts are placed in a prompt, and how the judge's reply is read
asking      the cache, and what happens to a request that fails or gets no verdict
server      the options for an OpenAI-compatible server, and the requests to it

screening   answers that are refused without a request
answers     the questions about an answer, with the two control questions
rubrics     the layouts in which data sets store a rubric, and a rubric's score
criteria    the questions about a reply, with the control criteria
"""
