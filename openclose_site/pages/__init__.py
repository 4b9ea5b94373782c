"""The pages that staff read each week: the portfolio, a programme, insights and the board pack."""
