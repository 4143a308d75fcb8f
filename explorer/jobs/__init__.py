"""Long work in a child process. `tasks`, `sound` and `online` hold the functions that jobs run;
`runner` starts one at a time, and `workflow` chains them.
"""
