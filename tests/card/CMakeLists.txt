kernelc_add_pytest(card IMPORTS numpy scipy)
