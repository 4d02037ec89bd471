"""Where work runs: threads, worker processes or a cluster, behind one seam."""
