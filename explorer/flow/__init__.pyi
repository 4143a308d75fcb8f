from .panel import FlowPanel as FlowPanel
