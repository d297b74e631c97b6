"""Any image task: filters, masks, patches as parts, and the features that a kernel sees."""
