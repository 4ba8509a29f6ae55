"""What only this repository needs: claims, findings, and the check of the committed results."""
