"""Tell the person, by each channel that they have set up."""
