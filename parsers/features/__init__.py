"""Feature templates: from YAML text to the integer programs that the kernels run."""
