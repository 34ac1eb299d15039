"""The methods of Stérin (2017), and the ideas that it leaves open."""
