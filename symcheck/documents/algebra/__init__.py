"""Relations with names in them: `reading`, then `scope`, then `verdicts`."""
