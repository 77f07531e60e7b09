"""What every solver shares: compiling, stopping, progress, stored tables, results and errors."""
