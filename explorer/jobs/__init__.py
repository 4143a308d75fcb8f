"""Long work in a child process. `tasks`, `sound` and `online` hold the functions that jobs run;
`runner` starts one at a time, and `workflow` chains them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
