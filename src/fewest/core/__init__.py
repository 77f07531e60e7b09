"""What every part shares: errors, costs, results, pictures and wording."""
