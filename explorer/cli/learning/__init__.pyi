from . import analyse as analyse
from . import evaluate as evaluate
from . import flow as flow
from . import models as models
from . import train as train
