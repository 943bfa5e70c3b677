"""Moving jobs through the stages. Locks are taken in one order: token, job, tasks, counters."""
