from .corpus import CorpusCharts as CorpusCharts
from .drawing import offscreen_application as offscreen_application
from .drawing import save_charts as save_charts
from .scores import OrderLineChart as OrderLineChart
from .scores import TaskBarChart as TaskBarChart
