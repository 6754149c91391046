"""Processes, threads and imports. Nothing here knows about rewards.

workers      helper processes that can be killed
ranks        rows shared between the ranks of a distributed trainer
coroutines   `async` functions called from synchronous code
loading      late imports that are safe beside a fork
"""
